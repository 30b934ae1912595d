// A file and the way in which it is read. Each correction reads the server's copy again, as a new dataset.

import { post, remove, sendFile } from "../core/api.js";

// Of the datasets that this page has made, and the drafts on their way from one page to the next, by id.
const madeHere = new Set();
const handedOver = new Map();

export class Draft {
  /** The last dataset that was read, or null. */
  dataset = null;
  /** Why the present `options` give no dataset, or null. */
  problem = null;
  /** Whether the columns were taken for the samples because the rows look like genes. */
  wasTurned = false;
  /** Resolves when every correction so far has been read. */
  settled = Promise.resolve();

  /** `file` is the kept file's id, or null if the server has none and so nothing can be corrected. */
  constructor(file, filename, options) {
    Object.assign(this, { file, filename, options });
  }

  static ofDataset(dataset) {
    const draft =
      handedOver.get(dataset.id) ?? new Draft(dataset.file, dataset.filename, dataset.reading?.options ?? {});
    handedOver.delete(dataset.id);
    draft.dataset = dataset;
    return draft;
  }

  static async ofSample(name) {
    const dataset = await post(["samples", name], undefined, { query: { keep_file: true } });
    madeHere.add(dataset.id);
    return Draft.ofDataset(dataset);
  }

  static async ofUpload(file, options, onProgress, signal) {
    const draft = await Draft.ofKeptFile(await sendFile(file, onProgress, signal), options);
    if (signal.aborted) discard(draft.dataset);
    signal.throwIfAborted();
    return draft;
  }

  static async ofKeptFile(kept, options = {}) {
    const earlier = handedOver.get(kept.id);
    if (handedOver.delete(kept.id)) return earlier;
    const draft = new Draft(kept.id, kept.filename, options);
    await draft.correct((same) => same);
    return draft;
  }

  /** The path of the draft's page. */
  get path() {
    return this.dataset ? ["datasets", this.dataset.id] : ["files", this.file];
  }

  /** Whether the user must still say which way the samples run. */
  get needsOrientation() {
    return !this.problem && this.dataset.may_be_transposed;
  }

  /** Leave the draft for its page to find. */
  handOver() {
    handedOver.set(this.path[1], this);
    return this.path;
  }

  /** Read with the options that `change` makes of the present ones. Corrections are read in the order given. */
  correct(change) {
    this.settled = this.settled.then(async () => {
      this.wasTurned = false;
      await this.#read(change(this.options));
      if (this.needsOrientation && this.dataset.facts.counts.rows_seem_genes) {
        await this.#read({ ...this.options, items: "columns" });
        this.wasTurned = true;
      }
    });
    return this.settled;
  }

  async #read(options) {
    this.options = options;
    try {
      const dataset = await post(["files", this.file, "datasets"], options);
      discard(this.dataset);
      madeHere.add(dataset.id);
      Object.assign(this, { dataset, problem: null });
    } catch (error) {
      this.problem = error;
    }
  }
}

/** A reading that was corrected is deleted, unless someone else made it. The server spares one that a job uses. */
function discard(dataset) {
  if (madeHere.delete(dataset?.id)) remove(["datasets", dataset.id]).catch(() => {});
}
