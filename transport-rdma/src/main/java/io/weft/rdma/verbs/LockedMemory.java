package io.weft.rdma.verbs;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** This process's limit on pinned memory. Needs no native code. */
final class LockedMemory {
  static final String REMEDY = "Raise it (ulimit -l, or LimitMEMLOCK under systemd).";

  private static final Pattern SOFT_LIMIT = Pattern.compile("Max locked memory +(\\d{1,18}) ");
  private static final Pattern CAPABILITIES = Pattern.compile("CapEff:\\s+(\\p{XDigit}{16})");
  private static final Pattern ALL_USERS = Pattern.compile("\\s*0\\s+0\\s+4294967295\\s*");
  private static final long CAP_IPC_LOCK = 1 << 14;

  private LockedMemory() {}

  /**
   * The limit in bytes; {@link Long#MAX_VALUE} if none applies to this process, or none can be
   * found.
   */
  static long limit() {
    Matcher found = SOFT_LIMIT.matcher(read("limits"));
    return found.find() && !isExempt(read("status"), read("uid_map"))
        ? Long.parseLong(found.group(1))
        : Long.MAX_VALUE;
  }

  /**
   * Whether {@code CAP_IPC_LOCK} exempts the process from the limit. It does not inside a user
   * namespace, such as that of a rootless container.
   */
  static boolean isExempt(String status, String userMap) {
    Matcher found = CAPABILITIES.matcher(status);
    return found.find()
        && (Long.parseUnsignedLong(found.group(1), 16) & CAP_IPC_LOCK) != 0
        && (userMap.isEmpty() || ALL_USERS.matcher(userMap).matches());
  }

  private static String read(String file) {
    try {
      return Files.readString(Path.of("/proc/self", file), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }

  /** Describes a limit, as a clause for an error message. */
  static String describe(long limit) {
    return "the locked-memory limit is "
        + (limit == Long.MAX_VALUE ? "unlimited" : Printable.size(limit));
  }
}
