// The course's own checker, in a worker that starts on first use and can be ended at any moment.
ck.checker = {
  seconds: 30, // The checker stops a loop inside a function by itself. This is for any other.
  worker: null,
  jobs: [],

  // Run a cell. `listener` hears {loading}, {reply} or {failure}. Resolves when the job is over.
  run(request, listener = () => {}) {
    if (location.protocol === "file:") return Promise.resolve(listener({ failure: "disk" }));
    this.worker ??= this.start();
    this.worker.postMessage(request);
    return new Promise((done) => this.jobs.push({ request, listener, done }));
  },

  start() {
    const worker = new Worker(new URL("_static/worker.js", ck.root), { type: "module" });
    worker.onerror = () => this.stop("load");
    worker.onmessage = ({ data }) => {
      if (worker !== this.worker) return;
      if (data.failure) return this.stop(data.failure);
      clearTimeout(this.timer);
      this.jobs[0].listener(data);
      if (data.reply && !data.reply.more) this.jobs.shift().done();
      else if (!data.loading) this.timer = setTimeout(() => this.stop("time"), 1000 * this.seconds);
    };
    return worker;
  },

  // End the job that is running. Those behind it go to a new worker.
  stop(failure) {
    clearTimeout(this.timer);
    this.worker?.terminate();
    this.worker = null;
    const [current, ...waiting] = this.jobs.splice(0);
    current?.listener({ failure });
    current?.done();
    for (const job of waiting) this.run(job.request, job.listener).then(job.done);
  },

  // Give up the jobs that `listener` hears of.
  cancel(listener) {
    const job = this.jobs.find((job) => job.listener === listener);
    if (!job) return;
    this.jobs = [job, ...this.jobs.filter((other) => other !== job)];
    this.stop("stopped");
  },
};
