package io.weft.core.settings;

import java.util.List;

/** The settings of a node's audit log. */
public final class AuditSettings {
  public static final Setting<Boolean> ENABLED =
      Setting.flag(
          "audit", "true", "Keeps an audit log, if the node has a data folder or an auditFolder.");

  public static final Setting<String> FOLDER =
      Setting.path(
          "auditFolder",
          "The folder for this node's audit log; by default audit in the data folder.");

  public static final Setting<Long> LIMIT =
      Setting.size(
          "auditLimit",
          "64MiB",
          1 << 20,
          1L << 50,
          "The most that the audit log may take, a quarter for each of its files.");

  static final List<Setting<?>> ALL = List.of(ENABLED, FOLDER, LIMIT);

  private AuditSettings() {}
}
