// Node and the DOM both have it, and core loads the types of neither.
interface AbortSignal {
  readonly aborted: boolean;
}
