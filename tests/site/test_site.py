import re

import pytest
from playwright.sync_api import expect

from tests.helpers import BOOK, CHAPTERS

PAGES = [f"{path.stem}.html" for path in [*CHAPTERS, *sorted(BOOK.glob("*.md"))]]
PAGES += [f"generated_solutions/{path.stem}.html" for path in CHAPTERS]

PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    article.querySelectorAll("pre, code, .sig, mjx-container").forEach(each => each.remove());
    return article.textContent;
}"""


@pytest.mark.parametrize("name", PAGES)
def test_a_page_loads_cleanly_and_fits_a_phone(visit, name):
    page, faults = visit(name, width=360)
    assert faults == []
    assert page.locator("mjx-merror").all_text_contents() == []
    # MathJax shows an unknown command in red, without reporting an error.
    assert page.locator("mjx-assistive-mml [mathcolor=red]").all_text_contents() == []
    assert page.locator(".math:not(:has(mjx-container))").all_text_contents() == []
    assert re.findall(r".{0,30}(?:\$|\\[a-z]+|\*\*).{0,30}", page.evaluate(PROSE)) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_shows_its_figures_source_and_exercises(visit, chapter):
    page, _ = visit(f"{chapter.stem}.html")
    figures = page.locator(".cell_output img").evaluate_all(
        "images => images.map(image => [image.naturalWidth, image.alt])"
    )
    assert len(figures) >= 4
    assert all(width > 0 and len(alt.split()) >= 5 for width, alt in figures)
    assert page.locator(".cell_output .highlight-python").count() >= 1
    assert page.locator(".admonition-title", has_text="Exercise").count() >= 5


def test_the_menu_opens_on_a_phone(visit):
    page, _ = visit("welcome.html", width=360)
    link = page.locator(".bd-docs-nav a[href='01_forward_marginal.html']")
    expect(link).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").click()
    expect(link).to_be_in_viewport()
    link.click()
    page.wait_for_url("**/01_forward_marginal.html")


def test_a_hint_unfolds_and_a_link_leads_to_the_solution(visit):
    page, _ = visit("01_forward_marginal.html")
    box = page.locator(".admonition", has_text="Exercise 1.2 (")
    expect(box.locator("details p").first).to_be_hidden()
    box.locator("summary").click()
    expect(box.locator("details p").first).to_be_visible()
    box.get_by_role("link", name="Worked solution").click()
    expect(page.get_by_role("heading", name="1.2 ")).to_be_in_viewport()
