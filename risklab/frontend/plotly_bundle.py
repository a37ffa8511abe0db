"""plotly.js from the plotly package, edited to half its size and a third of its start-up time.

Plotly publishes its partial bundles only for npm. Each edit leaves the source unchanged if its
pattern does not match.
"""

import re
from importlib.resources import files

_UMD_WRAPPER = re.compile(
    r"\(\s*function\(root, factory\).*?\(\) => \{\n(.*)return Plotly;\n\}\)\);\s*", re.DOTALL
)
# The last module, which registers every trace type but scatter.
_ENTRY_MODULE = re.compile(
    r"(?P<head>var [\w$]+=[\w$]+\(\([\w$,]+\)=>\{var (?P<core>[\w$]+)=[\w$]+\(\);)"
    r"(?P=core)\.register\(\[(?P<calls>(?:[\w$]+\(\),?){40,})\]\)"
)
# A module follows its dependencies, so nothing before the end of this one needs what comes after.
_LAST_USED_TRACE = re.compile(r'name:"mesh3d".*?\.exports=[\w$]+\(\)\}\);', re.DOTALL)


def _trim_trace_types(source: str) -> str:
    """Drop the types after mesh3d, such as maps, and defer the rest to `registerOtherTraces`."""
    last_used = _LAST_USED_TRACE.search(source)
    entry = last_used and _ENTRY_MODULE.search(source, last_used.end())
    if not last_used or not entry:
        return source
    # The last call is the calendar component, without which a surface ignores a log z axis.
    *trace_calls, calendar_call = entry["calls"].split(",")
    last_trace_start = source.rindex(f"var {trace_calls[-1][:-2]}=")
    calendars = source[source.index("});", last_trace_start) + len("});") : entry.start()]
    kept, core = source[: last_used.end()], entry["core"]
    calls = [*(call for call in trace_calls if f"var {call[:-2]}=" in kept), calendar_call]
    registration = f"{core}.registerOtherTraces=()=>{core}.register([{','.join(calls)}])"
    return kept + calendars + entry["head"] + registration + source[entry.end() :]


def build_plotly_bundle() -> bytes:
    source = (files("plotly") / "package_data/plotly.min.js").read_text("utf-8")
    # Inside the wrapper's function, browsers would parse the library twice.
    return _trim_trace_types(_UMD_WRAPPER.sub(r"\1", source, count=1)).encode()
