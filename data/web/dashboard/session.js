// The server's token, which this tab keeps, and its cookie, with which the whole browser may read.

const TOKEN_KEY = "shakedown-token";

/** @type {Promise<boolean> | null} */
let tokenQuestion = null;
/** @type {BroadcastChannel | undefined} */
let otherTabs;

/** Requests that are refused together share one dialog. */
function askForToken() {
  tokenQuestion ??= ask({
    title: "Token needed",
    text: [
      el(
        "p",
        "",
        prose("It is the server's `SHAKEDOWN_TOKEN`, or in the file that `shakedown serve` named at its start."),
      ),
      el(
        "p",
        "",
        "This tab can change things until you close it. The browser can read, by a cookie, until you sign out.",
      ),
    ],
    fields: [field("Token", { name: "token", type: "password", required: true })],
    verb: "Use token",
    act: ({ token }) => signIn(token),
  }).finally(() => {
    tokenQuestion = null;
  });
  return tokenQuestion;
}

/**
 * @param {string} method
 * @param {Record<string, string>} headers
 */
async function callSession(method, headers = {}) {
  const response = await reach(apiUrl("session"), { method, headers });
  if (!response.ok) throw await refusalIn(response);
  return response.json();
}

/**
 * Keeps the token for this tab if the server takes it. The server's cookie then lets plain links download.
 * @param {string} token
 */
async function signIn(token) {
  // No header can hold any other character.
  if (!/^[ -~]+$/.test(token)) throw new Error("that is not this server's token");
  await callSession("POST", { authorization: `Bearer ${token}` });
  sessionStorage.setItem(TOKEN_KEY, token);
  pagePart("#sign-out").hidden = false;
}

/** What the page holds goes too. */
function forgetToken() {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
}

async function signOut() {
  try {
    await callSession("DELETE");
  } catch (error) {
    sessionStorage.removeItem(TOKEN_KEY);
    return ask({ title: "Not signed out", text: `${errorText(error)}, so the browser still has its cookie.` });
  }
  otherTabs?.postMessage("signed out");
  forgetToken();
}

async function offerSignOut() {
  pagePart("#sign-out").addEventListener("click", signOut);
  otherTabs = new BroadcastChannel("shakedown-session");
  otherTabs.addEventListener("message", forgetToken);
  const session = await callSession("GET").catch(() => ({}));
  if (session.signed_in || sessionStorage.getItem(TOKEN_KEY)) pagePart("#sign-out").hidden = false;
}
