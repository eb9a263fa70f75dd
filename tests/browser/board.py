"""Finding things on the comparison page."""


def sentence(page, column, index):
    return page.locator(".column").nth(column).locator(f"[data-sentence='{index}']")


def marked(page, style="lit"):
    """The marked sentences' indexes in each column, the source first."""
    return page.locator(".column").evaluate_all(
        f"all => all.map(c => [...c.querySelectorAll('.{style}')].map(s => +s.dataset.sentence))"
    )
