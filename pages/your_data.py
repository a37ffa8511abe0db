"""What do the criteria pick on your data?"""

from risklab.ui import show_page

show_page("your_data")
