"""The markers, units and labels that the parsing steps recognise. Patterns use RE2 syntax."""

from string import ascii_letters

_SPREADSHEET_ERRORS = (
    "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #NV #WERT! #BEZUG! #ZAHL! "
    "#VALEUR! #NOMBRE! #NOM? #N/D #¡DIV/0! #¡VALOR! #¡REF! #¡NUM! #VALOR! #VALORE! #Н/Д #ДЕЛ/0! "
    "#ЗНАЧ!"
)
_STATISTICAL_MARKERS = "NA N/A n/a <NA> NaN nan NaT NULL null \\N $SYSMIS ? . ._ .. ... …"
MISSING_MARKERS = frozenset(
    ["", *_SPREADSHEET_ERRORS.split(), *_STATISTICAL_MARKERS.split()]
    + [f".{letter}" for letter in ascii_letters]  # special missing values of SAS and Stata
)
# These can be levels of a categorical column, so they are missing only among numbers.
NUMERIC_MISSING_MARKERS = frozenset(["None", "na", "n.a.", "N.A.", "Null", "NAN", ":"])
DITTO_MARKS = frozenset(['"', "〃", "”", "″"])
REGION_CODES = frozenset(["EMEA", "APAC", "LATAM", "EU"])

# The body of a character class. RE2 takes milliseconds to compile each \pL.
LETTERS = r"A-Za-zµ\x{C0}-\x{1FFF}\x{3040}-\x{D7FF}"
CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|KRW|CNY|INR|Rs\.?|kr\.?)"
KNOWN_UNIT = (
    rf"(?:{CURRENCY}|[%‰°℃℉]|[°º] ?[CF]|deg ?[CF]?|[kcmnµμu]?[mgsLl][23²³]?|[dm][Ll]|t|ha|h|"
    r"min|sec|hrs?|(?:hour|day|week|month|year|yr)s?|lbs?|oz|ft|in|mi|mph|sqft|[kM]?Wh?|[hkM]?Pa|"
    r"[kMG]?Hz|[kKMGT]B|k?cal|k?J|m?V|m?mol|mmHg|ppm|ppb|bpm|rpm|psi|bar|dB|[천만억]?원|명|개|세|円|元|"
    rf"[кмс]?[гм]|[㎎㎏㎜㎝㎞㎡㎖])(?:/[{LETTERS}\d²³]+)*"
)
# A cell of a row that gives units or data types under the column names.
UNIT_CELL = (
    rf"^(?:{KNOWN_UNIT}|[(\[<].*[)\]>]|[-–—]|[A-Za-zµ]{{1,4}}/[A-Za-z]{{1,4}}\d?|"
    r"(?i:units?|count|percent|text|string|numeric|number|integer|int|float|double)|단위)$"
)

_TOTAL_WORDS = (
    r"(?:grand |sub-? ?|sous-)?tota(?:ls?|le|al|ux|les)|sum|summe|gesamt[a-z]*|insgesamt|"
    r"zwischensumme|suma|soma|somme|summa|razem|ogółem|celkem|összesen|yhteensä|toplam|jumlah|"
    r"итого|всего|σύνολο|المجموع|tổng|รวม|합 *계|총 *계|소 *계|총합|계|전 *체|전 *국|"
    r"[合小総总總][计計]|計|全国|全國"
)
_STATISTIC_WORDS = (
    r"mean|average|avg|overall|all|median[ae]?|s\.?d\.?|std|st\.? ?dev|standard deviation|sem?|"
    r"var|variance|count|m[ií]n(?:imum|imo)?|m[aá]x(?:imum|imo)?|mittel(?:wert)?|durchschnitt|"
    r"standardabweichung|moyenne|médiane|écart[- ]type|m[eé]dia|promedio|gemiddelde|średnia|"
    r"среднее|медиана|평 *균|표준 *편차|분산|중[앙위][값수]|최[소솟대댓]값?|平均值?|中央値|中位数|"
    r"標準偏差|标准差|最[小大][値值]?"
)
TOTAL_LABEL = rf"(?:^|[^{LETTERS}])(?i:{_TOTAL_WORDS})(?:$|[^{LETTERS}])"
EXACT_TOTAL_LABEL = rf"(?i)^(?:{_TOTAL_WORDS}):?$"
SUMMARY_LABEL = rf"(?:^|[^{LETTERS}])(?i:{_TOTAL_WORDS}|{_STATISTIC_WORDS})(?:$|[^{LETTERS}])"
