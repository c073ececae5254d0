// Requests to the server, with errors worded for the person at the page.
export class RequestError extends Error {}

async function describeFailure(response, key) {
  if (response.status === 401) {
    return key ? "The API key is wrong. Correct it at the top of the page." : "This server needs an API key. Enter it at the top of the page.";
  }
  // A proxy reports its errors in HTML.
  const body = await response.json().catch(() => null);
  if (typeof body?.error === "string") return body.error;
  return response.status === 413
    ? "The text is too large for the server. Split it."
    : `The server is not available (status ${response.status}). Try again shortly.`;
}

// Sends `body` as JSON, or a GET request without one. `responseType` is "json" or "blob".
export async function sendRequest(path, body, { signal, responseType = "json" } = {}) {
  const key = document.querySelector("#key").value.trim();
  if (/[^ -~]/.test(key)) throw new RequestError("The API key is wrong: it has only ASCII characters.");
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  try {
    const response = await fetch(path, { method: body ? "POST" : "GET", signal, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new RequestError(await describeFailure(response, key));
    return await response[responseType]();
  } catch (error) {
    throw error instanceof RequestError ? error : new RequestError("The server is not responding. Try again shortly.");
  }
}
