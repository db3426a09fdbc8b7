"""The report: what a section hands over, and the page and workbook made from all of them."""
