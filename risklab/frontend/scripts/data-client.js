// The requests of /your-data on a server. risklab/server/data.py answers them.
//
// A data client has submit({sample, upload, fields, signal, onSend}), which resolves to a FormMessage
// (risklab/rendering/data_page.py), and createFrameSource({upload, frameQuery, onExpire}).

import { CLIENT_ID, ServerFrameSource, formatServerUrl, makeStatusError } from "./server-host.js";

// The server frees a file after three missed heartbeats.
const HEARTBEAT_INTERVAL_MS = 15_000;
// The server answers a submission within a second, even while its job runs.
const SUBMIT_TIMEOUT_MS = 30_000;
const NOT_FOUND = 404;

function formatTokenHeaders(token) {
  return token ? { "X-Upload-Token": token } : {};
}

async function post(path, { query, token, headers, ...options }) {
  const allHeaders = { "X-Client-Id": CLIENT_ID, ...formatTokenHeaders(token), ...headers };
  const response = await fetch(formatServerUrl(path, query), { method: "POST", headers: allHeaders, ...options });
  if (!response.ok) throw makeStatusError(response);
  return response.status === 204 ? null : response.json();
}

// A chosen file. It keeps a copy of the contents, so it can be sent again whenever the server has lost it.
export class Upload {
  token = null;
  #controller = new AbortController();
  #contents = null;
  #sending = null;

  constructor(file) {
    this.file = file;
    const { signal } = this.#controller;
    const timer = setInterval(() => this.token && post("upload/heartbeat", { token: this.token }).catch(() => {}), HEARTBEAT_INTERVAL_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    addEventListener("pagehide", () => this.#release(), { signal });
  }

  // Concurrent submissions share one transfer.
  send() {
    return (this.#sending ??= this.#transfer().finally(() => (this.#sending = null)));
  }

  async #transfer() {
    this.#contents ??= new Blob([await this.file.arrayBuffer()]);
    const headers = { "X-File-Name": encodeURIComponent(this.file.name.toWellFormed()) };
    this.token = (await post("upload", { headers, body: this.#contents, signal: this.#controller.signal })).token;
  }

  #release() {
    if (this.token) post("upload/release", { token: this.token, keepalive: true }).catch(() => {});
    this.token = null;
  }

  close() {
    this.#controller.abort();
    this.#release();
  }
}

export class ServerDataClient {
  constructor(lang) {
    this.lang = lang;
  }

  async submit({ sample, upload, fields, signal, onSend }) {
    const query = { lang: this.lang, ...(!upload && { sample }) };
    const postFields = () =>
      post("upload/form", { query, token: upload?.token, body: fields, signal: AbortSignal.any([signal, AbortSignal.timeout(SUBMIT_TIMEOUT_MS)]) });
    if (!upload) return postFields();
    try {
      if (upload.token) return await postFields();
    } catch (error) {
      if (error.status !== NOT_FOUND) throw error;
    }
    onSend();
    await upload.send();
    return postFields();
  }

  createFrameSource({ upload, frameQuery, onExpire }) {
    const source = new ServerFrameSource(this.lang, formatTokenHeaders(upload?.token));
    const addQuery = (request) => ({ ...request, query: { ...request.query, ...frameQuery } });
    return {
      readFrameNow: (request) => source.readFrameNow(addQuery(request)),
      fetchFrame: (request) =>
        source.fetchFrame(addQuery(request)).catch((error) => {
          if (error.status === NOT_FOUND) onExpire();
          throw error;
        }),
    };
  }
}
