// The look of an exported PDF. The book follows as calls of these functions, with its words as strings.

#let accent = rgb("#1d4e6b")
#let grey = luma(85)
#let leading = 0.72em
#let paragraph-gap = 1.15em

#let seq(..parts) = [#parts.pos().join()]
#let sign(character) = [#symbol(character)]
#let align-point = $&$.body

#let book(title: "", author: (), paper: "a4", fonts: (), lang: "en", region: none, dir: ltr, body) = {
  set document(title: title, author: author)
  set text(font: fonts, size: 10pt, lang: lang, region: region, dir: dir)
  set par(leading: leading, spacing: paragraph-gap)
  set page(
    paper: paper,
    margin: (x: 2.5cm, top: 2.1cm, bottom: 2.3cm),
    footer: context {
      set text(size: 8pt, fill: grey)
      let running-title = if here().page() > 1 and title.clusters().len() < 100 { title }
      grid(columns: (1fr, auto), gutter: 1em, running-title, counter(page).display())
    },
  )
  show heading: set text(fill: accent, size: 10pt)
  show heading: set block(above: 1.6em, below: 0.85em)
  show heading.where(level: 1): set text(size: 15pt)
  show heading.where(level: 2): set text(size: 12pt)
  show heading.where(level: 3): set text(size: 10.5pt)
  show link: set text(fill: accent)
  show math.equation: set text(font: ("New Computer Modern Math", ..fonts), size: 1.12em, dir: ltr)
  show raw: set text(font: ("DejaVu Sans Mono", ..fonts), size: 1.1em)
  show raw.where(block: true): set text(dir: ltr)
  show raw.where(block: true): set block(width: 100%, fill: luma(245), inset: 7pt)
  show figure: set block(breakable: true, spacing: 0pt)
  show footnote.entry: set text(size: 8pt)
  show outline.entry.where(level: 1): set block(above: 1.1em)
  set figure(numbering: none, gap: 0.7em)
  set list(indent: 0.6em, spacing: 0.85em)
  set enum(indent: 0.6em, spacing: 0.85em)
  set table(stroke: 0.5pt + luma(160), inset: 0.55em)
  body
}

#let book-title(body) = block(
  width: 100%,
  below: 1.6em,
  inset: (bottom: 0.9em),
  stroke: (bottom: 1pt + accent),
  sticky: true,
  title(text(size: 21pt, fill: accent, body)),
)

#let directed(dir, body) = block(width: 100%, { set text(dir: dir); body })
#let indented(body) = pad(x: 1.5em, body)
#let table-caption(body) = block(sticky: true, below: 0.7em, text(size: 9pt, body))
#let note(number, body) = footnote(numbering: _ => number, body)
#let credit(body) = text(size: 7pt, fill: grey, body)

#let ruby(base, reading) = context {
  let above = text(size: 0.5em, reading)
  let width = calc.max(measure(base).width, measure(above).width)
  box(width: width, inset: (top: 0.5em), align(center, place(top + center, dy: -0.7em, above) + base))
}

#let ruled-table(size, ..arguments) = {
  set text(size: size, hyphenate: true)
  table(..arguments)
}

// What is wider than the text would run off the page.
#let shrunk(formula, width) = {
  let natural = measure(formula).width
  if natural <= width { return formula }
  box(scale(width / natural * 100%, reflow: true, box(width: natural + 1pt, formula)))
}
#let displayed(formula) = layout(area => shrunk(formula, area.width))
#let within-line(formula) = context shrunk(formula, 14cm)

#let captioned(file, alt, width, caption) = figure(
  block(sticky: caption != none, image(file, alt: alt, width: width)),
  caption: if caption != none { text(size: 8.5pt, { set par(leading: 0.55em); caption }) },
)

#let picture(file, alt, share, caption) = block(width: 100%, spacing: 1.4em, captioned(file, alt, share, caption))

// Typst has no floats that text flows around. So as many of the `words` as reach the picture's foot are set in a
// narrow column beside it, and the rest follow at full width.
#let beside(file, alt, share, frame-share, caption, words) = layout(area => {
  let frame = block(width: area.width * frame-share, captioned(file, alt, area.width * share, caption))
  let narrow = area.width * (100% - frame-share) - 0.5cm
  let column(count) = block(width: narrow, spacing: 0pt, seq(..words.slice(0, count)))
  let foot = measure(frame).height
  let low = 0
  let high = words.len()
  while low < high {
    let middle = calc.ceil((low + high) / 2)
    if measure(column(middle)).height <= foot + 1.6em.to-absolute() { low = middle } else { high = middle - 1 }
  }
  let height = calc.max(foot, measure(column(low)).height)
  let rest = words.slice(low)
  let ends-paragraph = rest.len() == 0 or parbreak() in words.slice(calc.max(0, low - 1), low + 1)
  block(width: 100%, height: height, breakable: false, below: if ends-paragraph { paragraph-gap } else { leading }, {
    place(top + end, frame)
    column(low)
  })
  seq(..rest, parbreak())
})

#let credits(title, ..lines) = {
  show heading.where(level: 1): set text(size: 10.5pt)
  heading(level: 1, title)
  set text(size: 7pt)
  set par(leading: 0.5em, spacing: 0.75em)
  lines.pos().map(par).join()
}
