"""The Streamlit side: it routes the address to a page script, and delivers that page.

A page's state is its link, which the browser alone writes. A session holds nothing.
"""

import streamlit as st

from risklab.frontend import read_icon
from risklab.lessons import PAGES, format_address, get_page_text
from risklab.model.lesson import Lesson
from risklab.model.link import LANGUAGE
from risklab.server.pages import render_page

# The server's document has the script that defines `risklab`.
_COMPONENT_SCRIPT = "export default ({ data }) => { window.risklab.showPage(data); };"


def get_url_prefix() -> str:
    """Return the path of the site's root, with a slash at each end."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}/".replace("//", "/")


def show_page(page: str) -> None:
    """Deliver a page, in the language that the browser has written to the address."""
    lang = LANGUAGE.parse(st.query_params.get(LANGUAGE.key)) or LANGUAGE.default
    title, url_prefix = get_page_text(page, lang)("title"), get_url_prefix()
    st.set_page_config(page_title=f"{title} · risklab", page_icon=read_icon())
    html, path = render_page(page, lang, url_prefix), url_prefix + format_address(page)
    component = st.components.v2.component("explorer", js=_COMPONENT_SCRIPT)
    component(data={"html": html, "path": path, "lang": lang})


def show_lesson(lesson: Lesson) -> None:
    show_page(lesson.name)


def run_addressed_page() -> None:
    """Run the script in `pages/` that the address names. Each page draws the menu itself."""
    pages = [
        st.Page(f"pages/{page}.py", url_path=format_address(page) or None, default=page == "home")
        for page in PAGES
    ]
    st.navigation(pages, position="hidden").run()
