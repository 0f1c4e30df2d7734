package io.weft.node.audit;

/** How an audited event has turned out. */
public enum Outcome {
  /** It is under way, and a later line says how it ended unless the node dies first. */
  STARTED,
  DONE,
  /** It was started, and its client left or went on to something else. */
  UNFINISHED,
  /** It could not be done. */
  FAILED,
  /** It was not allowed. */
  REFUSED
}
