// Dialogs, and the buttons that change something. A static site has none of these buttons.

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Child} [text]
 * @property {HTMLElement[]} [fields]
 * @property {string} [verb] On the button; with none, the dialog only tells
 * @property {(answers: Record<string, string>) => Promise<unknown>} [act] If it throws, the dialog stays and says why
 */

/**
 * @param {Question} question
 * @returns {Promise<boolean>} whether it was done
 */
function ask({ title, text, fields, verb, act }) {
  const problem = el("p", { class: "problem", role: "alert" });
  const confirm = el("button", { class: "primary", hidden: !verb }, verb);
  const dismiss = button("Close", () => dialog.close());
  const form = el("form", { submit }, el("h2", "", title), el("div", "", text), fields, problem);
  form.append(el("div", "buttons", confirm, dismiss));
  const dialog = el("dialog", { "aria-label": title }, form);
  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await act?.(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()])));
      dialog.close("done");
    } catch (error) {
      problem.textContent = errorText(error);
    }
    confirm.disabled = false;
    (form.querySelector("input") ?? confirm).focus();
  }
  form.reset();
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}

/**
 * @param {string} label
 * @param {Attributes} attributes
 */
function field(label, attributes) {
  return el("label", "field", el("span", "", label), el("input", attributes));
}

/**
 * @param {string} text
 * @param {Question} question
 */
function actionButton(text, question) {
  return !SITE && button(text, () => ask({ verb: text, ...question }));
}

/**
 * For a dialog that has to ask the server what to say.
 * @param {string} text
 * @param {() => Promise<Question>} prepare
 */
function preparedButton(text, prepare) {
  const pressed = button(text, async () => {
    pressed.disabled = true;
    const question = await prepare().then(
      (prepared) => ({ verb: text, ...prepared }),
      (error) => ({ title: text, text: el("p", "problem", errorText(error)) }),
    );
    pressed.disabled = false;
    await ask(question);
  });
  return !SITE && pressed;
}

/**
 * @param {string} path
 * @param {object} body
 */
async function startRun(path, body = {}) {
  const { run } = await post(path, body);
  if (!run) throw new Error("nothing that Shakedown records differs between the two jobs");
  location.hash = pageLink(`runs/${run}`);
}

/**
 * @param {string} path
 * @param {object} body
 */
async function changeAndRedraw(path, body = {}) {
  await post(path, body);
  await refreshPage();
}

function nameField() {
  return field("Your name (optional)", { name: "by", autocomplete: "name" });
}

/**
 * @param {"run" | "job"} kind
 * @param {number} id
 */
function cancelButton(kind, id) {
  return actionButton(`Cancel ${kind}`, {
    title: `Cancel ${kind} ${id}`,
    text: "What is running is stopped, and what is waiting does not start.",
    fields: [nameField()],
    act: ({ by }) => changeAndRedraw(`${kind}s/${id}/cancel`, { by }),
  });
}

/** @param {number} job */
function approveButton(job) {
  return actionButton("Approve differences", {
    title: `Approve the differences of job ${job}`,
    text: "The job passes, and so does a rerun while they stay the same. Once merged, their levels are the baseline.",
    fields: [field("Your name", { name: "by", required: true }), field("Reason", { name: "reason", required: true })],
    act: ({ by, reason }) => changeAndRedraw(`jobs/${job}/approve`, { by, reason }),
  });
}
