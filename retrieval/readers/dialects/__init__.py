"""What Pandoc, Quarto, bookdown, MyST, mdBook and d2l add to Markdown, turned into the HTML that `blocks` reads."""
