// Keeps the newest request's frame on its way: it pipelines, polls, and retries after a failure.
//
// A frame source has one method, fetchFrame({page, view, query, csvName, isLink, defersStudies, signal}),
// which resolves to a Frame (risklab/rendering/messages.py).

// Three overlap the network with the drawing. A slow server skips positions instead of falling behind.
const MAX_IN_FLIGHT = 3;
// New input cancels an older request, which may belong to a lost connection.
const STALE_REQUEST_MS = 1500;
const REQUEST_TIMEOUT_MS = 15_000;
const RETRY_DELAYS_MS = [300, 1000, 2000, 4000];

export class FrameLoader {
  #request = null;
  #isSent = true;
  #inFlight = new Set();
  #sentSerial = 0;
  #receivedSerial = 0;
  #failureCount = 0;
  #timer = null;
  #hasSentThisFrame = false;

  // onFrame(frame, isLatest) is called in the order of the requests.
  constructor(source, { signal, onFrame, onFailure }) {
    Object.assign(this, { source, signal, onFrame, onFailure });
    addEventListener("online", () => this.#failureCount && this.load(this.#request), { signal });
  }

  load(request) {
    clearTimeout(this.#timer);
    this.#request = request;
    this.#isSent = false;
    if (this.#inFlight.size < MAX_IN_FLIGHT) return this.#sendIfDue();
    const [oldest] = this.#inFlight;
    this.#timer = setTimeout(() => oldest.controller.abort(), oldest.startTime + STALE_REQUEST_MS - performance.now());
  }

  // A drag sends one request in each animation frame, however often the mouse reports.
  #sendIfDue() {
    if (this.#isSent || this.signal.aborted || this.#inFlight.size >= MAX_IN_FLIGHT) return;
    if (!this.#request.defersStudies) return this.#send();
    if (this.#hasSentThisFrame) return;
    this.#hasSentThisFrame = true;
    requestAnimationFrame(() => {
      this.#hasSentThisFrame = false;
      this.#sendIfDue();
    });
    this.#send();
  }

  async #send() {
    clearTimeout(this.#timer);
    const request = this.#request;
    const serial = ++this.#sentSerial;
    const entry = { controller: new AbortController(), startTime: performance.now() };
    const timeout = setTimeout(() => entry.controller.abort(), REQUEST_TIMEOUT_MS);
    this.#isSent = true;
    this.#inFlight.add(entry);
    const frame = await this.source.fetchFrame({ ...request, signal: entry.controller.signal }).catch(() => null);
    clearTimeout(timeout);
    this.#inFlight.delete(entry);
    if (this.signal.aborted) return;

    const isLatest = this.#isSent && serial === this.#sentSerial;
    this.#sendIfDue();
    if (frame && serial > this.#receivedSerial) {
      this.#receivedSerial = serial;
      this.#failureCount = 0;
      // A poll follows a pause, so it starts the studies that a drag deferred.
      if (isLatest && frame.poll_ms) this.#timer = setTimeout(() => this.load({ ...request, defersStudies: false }), frame.poll_ms);
      this.onFrame(frame, isLatest);
    } else if (!frame && isLatest) {
      const delay = RETRY_DELAYS_MS[Math.min(this.#failureCount++, RETRY_DELAYS_MS.length - 1)];
      this.#timer = setTimeout(() => this.load(request), delay);
      this.onFailure();
    }
  }
}
