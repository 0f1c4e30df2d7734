package io.weft.node.journal;

import java.io.IOException;

/** A file of the journal is missing, or does not hold what was synced to it. */
final class DamageException extends IOException {
  private static final long serialVersionUID = 1;

  /** The damaged file's name. */
  final String file;

  DamageException(Disk disk, String file, long offset, String problem) {
    super(
        "The journal is damaged at offset "
            + offset
            + " of "
            + disk.locate(file)
            + ": "
            + problem
            + ". Restore the folder from a backup, or save what is left with"
            + " \"weft journal salvage\".");
    this.file = file;
  }
}
