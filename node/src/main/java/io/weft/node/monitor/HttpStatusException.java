package io.weft.node.monitor;

/** Thrown to answer an HTTP request with an error status, and a sentence that says why. */
final class HttpStatusException extends Exception {
  private static final long serialVersionUID = 1L;

  final int status;

  HttpStatusException(int status, String reason) {
    super(reason, null, false, false);
    this.status = status;
  }
}
