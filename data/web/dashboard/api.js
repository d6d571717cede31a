// Where the views come from: the server's API, or the files of a static site.

const SITE = globalThis.shakedownSite;

class ApiError extends Error {
  /**
   * @param {number} status 0 if nothing answered
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Relative, so that the dashboard also works below a proxy's prefix.
 * @param {string} path
 * @param {Query} query
 */
function apiUrl(path, query = {}) {
  return withQuery(`api/v1/${path}`, query);
}

/**
 * @param {string} url
 * @param {RequestInit} options
 */
function reach(url, options) {
  return fetch(url, options).catch(() => {
    throw new ApiError(0, "the server does not answer");
  });
}

/** @param {Response} response */
async function refusalIn(response) {
  const reply = await response.json().catch(() => ({}));
  return new ApiError(response.status, reply.error ?? `the server answered ${response.status}`);
}

/**
 * Asks for the token if the server wants one, and tries again.
 * @param {string} url
 * @param {{method?: string, body?: string, headers?: Record<string, string>}} options
 * @returns {Promise<Response>}
 */
async function request(url, options = {}) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const headers = { ...options.headers, ...(token ? { authorization: `Bearer ${token}` } : {}) };
  const response = await reach(url, { ...options, headers });
  if (response.ok) return response;
  if (response.status !== 401) throw await refusalIn(response);
  if (token !== sessionStorage.getItem(TOKEN_KEY) || (await askForToken())) return request(url, options);
  throw new ApiError(401, "this needs the server's token");
}

/**
 * @param {string} path below /api/v1
 * @param {Query} query
 * @returns {Promise<any>}
 */
async function getView(path, query = {}) {
  return SITE ? readSiteView(path, query) : (await request(apiUrl(path, query))).json();
}

/**
 * @param {string} path below /api/v1
 * @param {object} body
 * @returns {Promise<any>}
 */
async function post(path, body = {}) {
  const options = { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  return (await request(apiUrl(path), options)).json();
}
