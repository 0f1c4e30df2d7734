package io.weft.client.peer;

/**
 * The layout of what a consumer sends on the link of a path. Each replaces the one before.
 *
 * <pre>
 *  0  long  the mark after the last acknowledged record
 *  8  int   the credit that it has given in all
 * 12  int   1 if the publisher's notices reach it, and else 0
 * </pre>
 */
final class Receipt {
  static final int ACKNOWLEDGED = 0;
  static final int CREDIT = 8;
  static final int HEARS_NOTICES = 12;
  static final int SIZE = 16;

  private Receipt() {}
}
