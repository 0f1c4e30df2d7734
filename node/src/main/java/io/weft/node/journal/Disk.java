package io.weft.node.journal;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * The journal's folder, held by one user at a time. Any thread may call, and any call may block.
 */
public interface Disk extends Closeable {
  /** An open file. Changes may be lost, wholly or in part, until {@link #sync} returns. */
  interface Handle extends Closeable {
    long size() throws IOException;

    /** Reads exactly {@code length} bytes. */
    void read(long position, byte[] bytes, int offset, int length) throws IOException;

    /** Writes all the bytes, or perhaps some of them if it fails. */
    void write(long position, byte[] bytes, int offset, int length) throws IOException;

    /** Cuts the file, or fills it with zeros that take up space. */
    void resize(long size) throws IOException;

    void sync() throws IOException;
  }

  /**
   * Thrown when the disk has no space. Unlike any other failure, this one leaves the step safe to
   * repeat.
   */
  final class FullException extends IOException {
    private static final long serialVersionUID = 1;

    public FullException(String message) {
      super(message);
    }
  }

  /** The names of the files, sorted. */
  List<String> list() throws IOException;

  /** Makes a file, or empties the one that has this name. */
  Handle create(String name) throws IOException;

  Handle open(String name) throws IOException;

  /** Atomically replaces {@code to}. */
  void rename(String from, String to) throws IOException;

  void delete(String name) throws IOException;

  /** Makes every creation, renaming and deletion so far durable. */
  void syncNames() throws IOException;

  long capacity() throws IOException;

  long freeSpace() throws IOException;

  /** How many journals of this process draw on that free space, this one among them. */
  default int journals() {
    return 1;
  }

  /** A random number, which a simulation draws from its seed. */
  long random();

  /** Where a file is, quoted for a person to read. */
  String locate(String name);
}
