// Keeping the parts of the page up to date with its state.
/* exported Parts */

/**
 * Where a page gets its data: from its own file, or from a server.
 * @typedef {object} Source
 * @property {() => Option[]} readOptions Those in the page's URL.
 * @property {(state: State) => string} urlOf
 * @property {(part: string, state: State) => string} requestFor Equal requests have equal answers.
 * @property {(part: string, request: string) => Promise<any>} load
 * @property {(fn: Fn) => string | undefined} commandToFocus Only for a function that this source cannot focus on.
 *
 * @typedef {{request: string, data?: any, problem?: Error}} Answer
 */

class Parts {
  /** A failure keeps the data of the last success. @type {Map<string, Answer>} */
  answers = new Map();
  /** The request for each part. The first is the one in view. @type {Map<string, string>} */
  wanted = new Map();
  /** @type {Set<string>} */
  loading = new Set();

  /**
   * @param {Source} source
   * @param {() => void} onAnswer
   */
  constructor(source, onAnswer) {
    this.source = source;
    this.onAnswer = onAnswer;
  }

  /**
   * @param {string[]} parts
   * @param {State} state
   */
  want(parts, state) {
    this.wanted = new Map(parts.map((part) => [part, this.source.requestFor(part, state)]));
    this.catchUp();
  }

  /** Asks again for whatever failed. */
  retry() {
    for (const [part, { data, problem }] of this.answers) if (problem) this.answers.set(part, { request: "?", data });
    this.catchUp();
  }

  /** A part has one request under way at most, so a slider that moves quickly skips steps and never queues them. */
  catchUp() {
    const stale = [...this.wanted].filter(([part]) => !this.isCurrent(part));
    const [inView] = this.wanted.keys();
    for (const [part, request] of this.isCurrent(inView) ? stale : stale.slice(0, 1)) {
      if (!this.loading.has(part)) this.load(part, request);
    }
  }

  /**
   * @param {string} part
   * @param {string} request
   */
  async load(part, request) {
    this.loading.add(part);
    try {
      this.answers.set(part, { request, data: await this.source.load(part, request) });
    } catch (problem) {
      this.answers.set(part, { request, data: this.data(part), problem: /** @type {Error} */ (problem) });
    }
    this.loading.delete(part);
    this.catchUp();
    this.onAnswer();
  }

  /** @param {string} part */
  isCurrent(part) {
    return this.answers.get(part)?.request === this.wanted.get(part);
  }

  /**
   * The latest that has come, which may be for an earlier state.
   * @param {string} part
   */
  data(part) {
    return this.answers.get(part)?.data;
  }

  /** @param {string} part */
  problem(part) {
    return this.isCurrent(part) ? this.answers.get(part)?.problem : undefined;
  }
}
