// The script of a kind of task that asks nothing but questions: all at once, or step by step on cards.
import { CardsPage } from "./cards.js";
import { start, TaskPage } from "./task_page.js";

start((form) => (form.querySelector("[data-step]") ? new CardsPage(form) : new TaskPage(form)));
