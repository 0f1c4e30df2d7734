package io.weft.rdma.verbs;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** This process's limit on pinned memory. Needs no native code. */
public final class LockedMemory {
  public static final String REMEDY = "Raise it (ulimit -l, or LimitMEMLOCK under systemd).";

  private static final Pattern SOFT_LIMIT = Pattern.compile("Max locked memory +(\\d{1,18}) ");

  private LockedMemory() {}

  /** In bytes; {@link Long#MAX_VALUE} if there is none, or none can be found. */
  public static long limit() {
    try {
      Matcher found = SOFT_LIMIT.matcher(Files.readString(Path.of("/proc/self/limits")));
      return found.find() ? Long.parseLong(found.group(1)) : Long.MAX_VALUE;
    } catch (IOException e) {
      return Long.MAX_VALUE;
    }
  }

  public static String describe() {
    long limit = limit();
    return limit == Long.MAX_VALUE ? "unlimited" : Printable.size(limit);
  }
}
