from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, SheetWriter, new_book
