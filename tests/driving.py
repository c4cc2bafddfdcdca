"""Moves that the page's tests share."""

from awkward import read_sheet


def settle(page):
    """Wait for a move to be made and then drawn."""
    page.evaluate("async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }")


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value


def downloaded(page):
    return read_sheet(saved(page, "text=Download CSV").path())


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
