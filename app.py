"""The dashboard's entry point: `streamlit run app.py`, or `risklab`."""

import streamlit as st

from risklab.server.services import Services
from risklab.ui import get_url_prefix, run_addressed_page


# Streamlit finds `pages/` beside the file that defines this function.
def main() -> None:
    run_addressed_page()


services = Services(get_url_prefix(), st.get_option("server.corsAllowedOrigins"))
app = st.App(main, routes=services.routes, middleware=services.middleware, lifespan=services.run)

if __name__ == "__main__":  # AppTest runs this file as a script
    main()
