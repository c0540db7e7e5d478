// Talking to the server. A refusal is thrown as an Error with the server's `code` and `place`.

const PATIENCE = 1500;
const UNREACHABLE = "The workbench does not answer. Is svmopt serve still running?";
const token = new URLSearchParams(location.search).get("token");
let waiting = 0;

/** The reply to a GET, or to a POST of `body`: JSON, or a Blob if it is a file. */
export async function ask(route, body, signal) {
  document.body.ariaBusy = ++waiting > 0;
  try {
    let response = await send(route, body, signal);
    for (let tries = 1; response.status === 429 && tries < 3; tries++) {
      await new Promise((resume) => setTimeout(resume, 1000 * tries));
      response = await send(route, body, signal);
    }
    if (response.headers.has("Content-Disposition")) return await response.blob();
    const failed = { error: { message: `The workbench failed, with status ${response.status}.` } };
    const reply = await response.json().catch(() => failed);
    if (reply.error) throw Object.assign(new Error(), reply.error);
    return reply;
  } finally {
    document.body.ariaBusy = --waiting > 0;
  }
}

function send(route, body, signal) {
  const headers = { "Svmopt-Page": "1", ...(token && { Authorization: `Bearer ${token}` }) };
  const method = body ? "POST" : "GET";
  return fetch(`/api/${route}`, { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Error(UNREACHABLE);
  });
}

/**
 * A function to call at every keystroke or movement. One request is under way at a time, and the
 * newest follows it. One that keeps a newer waiting for long is given up, and null cancels all.
 */
export function live(route, onReply, onError) {
  let next, running;

  async function run() {
    while (next) {
      const body = next;
      [next, running] = [null, new AbortController()];
      const [reply, error] = await ask(route, body, running.signal).then((r) => [r], (e) => [null, e]);
      clearTimeout(running.timer);
      if (running.isCancelled) continue;
      if (reply) onReply(reply, body);
      else if (!next && !running.signal.aborted) onError(error, body);
    }
    running = null;
  }

  return (body) => {
    next = body;
    if (!running) return void run();
    running.isCancelled ||= !body;
    running.timer ??= setTimeout(running.abort.bind(running), PATIENCE);
  };
}
