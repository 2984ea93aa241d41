/** Ends one step at a time. An AbortController would do, but adds a tenth to the time of a call. */
export class Stop {
  stopped = false;
  private endStep?: () => void;

  static after(ms: number): Stop {
    const stop = new Stop();
    setTimeout(() => stop.now(), ms).unref();
    return stop;
  }

  /** Says how to end the step that is now under way. */
  by(endStep: () => void): void {
    this.endStep = endStep;
    if (this.stopped) endStep();
  }

  now(): void {
    this.stopped = true;
    this.endStep?.();
  }

  /** Resolves early when stopped. */
  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.by(() => resolve(clearTimeout(timer)));
    });
  }
}
