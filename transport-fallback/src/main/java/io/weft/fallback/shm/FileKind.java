package io.weft.fallback.shm;

import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;

/**
 * The kinds of file in a node's folder, and how many of each this process has mapped. Any thread
 * may call.
 *
 * <p>Linux allows a process 65,530 mappings by default (vm.max_map_count), and a JVM that finds
 * none left for a thread or its heap aborts. So each kind gets a quarter of them, and many rings
 * never keep a link from being made.
 */
enum FileKind {
  LINK("link"),
  RING("ring"),
  PATH("path");

  static final int MOST_MAPPED = 16_384;

  private final String word;
  private final Pattern names;

  @SuppressWarnings("ImmutableEnumChecker") // The limit is the process's.
  private final Semaphore unmapped = new Semaphore(MOST_MAPPED);

  FileKind(String word) {
    this.word = word;
    names = Pattern.compile(word + "-\\p{XDigit}{32}");
  }

  /** A file's name, from 32 hexadecimal digits. */
  String fileName(String digits) {
    return word + "-" + digits;
  }

  boolean isFileName(String name) {
    return names.matcher(name).matches();
  }

  /** Fails as {@link #reserveMapping} would, for a caller that has costly work to do first. */
  void checkRoom() throws IOException {
    if (unmapped.availablePermits() == 0) {
      throw full();
    }
  }

  void reserveMapping() throws IOException {
    if (!unmapped.tryAcquire()) {
      throw full();
    }
  }

  void releaseMapping() {
    unmapped.release();
  }

  private IOException full() {
    return new IOException(
        "the process has mapped "
            + MOST_MAPPED
            + " shared-memory "
            + word
            + "s, and leaves the rest of vm.max_map_count to the JVM");
  }
}
