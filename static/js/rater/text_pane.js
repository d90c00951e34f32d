// The section's text: alone while it is read, then beside the card or, on a narrow screen, one tap away from it.
export class TextPane {
  constructor(form) {
    this.form = form;
    this.pane = form.querySelector("[data-text]");
    this.toggle = form.querySelector("[data-show-text]");
    this.subsection = null;
    this.scrollTop = null; // where the rater left the text, since hiding it forgets that
    this.toggle.hidden = false;
    // These scroll sideways when the pane is narrow, which the keyboard can do only if they take focus.
    for (const wide of this.pane.querySelectorAll("table, math[display=block], pre")) wide.tabIndex = 0;
    this.toggle.addEventListener("click", () => this.cover(!this.coversCard));
  }

  get coversCard() {
    return this.toggle.ariaPressed === "true" && this.toggle.offsetParent !== null;
  }

  showForReading() {
    this.cover(false);
    this.mark(null);
    this.pane.focus({ preventScroll: true });
  }

  showBeside(card, isNewCard) {
    this.cover(false);
    if (!isNewCard) return;
    const subsection = this.pane.querySelector(`[data-subsection="${card.dataset.subsection}"]`);
    if (subsection === this.subsection) return;
    this.mark(subsection);
    this.scrollTop = null;
    this.scrollToPlace();
  }

  mark(subsection) {
    this.subsection?.classList.remove("current");
    this.subsection = subsection;
    this.subsection?.classList.add("current");
  }

  cover(covers) {
    if (this.coversCard) this.scrollTop = this.pane.scrollTop;
    this.toggle.ariaPressed = covers;
    this.form.classList.toggle("text-covers-card", covers);
    if (!covers) return;
    this.scrollToPlace();
    this.pane.focus({ preventScroll: true });
  }

  scrollToPlace() {
    const isFirst = !this.subsection?.previousElementSibling?.matches(".subsection");
    this.pane.scrollTop = this.scrollTop ?? (isFirst ? 0 : this.subsection.offsetTop);
  }
}
