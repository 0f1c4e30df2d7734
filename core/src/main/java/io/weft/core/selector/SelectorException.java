package io.weft.core.selector;

import io.weft.core.settings.Printable;

/** A selector is not valid. The message says where and why. */
public final class SelectorException extends Exception {
  private static final long serialVersionUID = 1L;

  private final int position;

  SelectorException(String selector, int index, String problem) {
    super(
        "The selector "
            + Printable.quote(selector)
            + " is not valid at character "
            + (index + 1)
            + ": "
            + problem);
    position = index + 1;
  }

  /** Where the problem is; the first character is 1. */
  public int position() {
    return position;
  }
}
