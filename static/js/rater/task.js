// The script of a kind of task that asks nothing but questions.
import { start, TaskPage } from "./task_page.js";

start(TaskPage);
