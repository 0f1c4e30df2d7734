package io.weft.jms.error;

import io.weft.core.settings.LogOnce;

/**
 * The API that this build of Weft is for, Jakarta's or Java EE's, and what to tell an application
 * that uses the other. It uses no type of either, so that it loads without them. Any thread may
 * call.
 */
public enum JmsApi {
  JAKARTA("jakarta", ""),
  JAVAX("javax", "-javax");

  /**
   * The API of this build. The comparison is not constant: the bytecode transformation that makes
   * weft-jms-javax also renames the package in this string.
   */
  public static final JmsApi OWN = "jakarta.jms.Message".startsWith("javax") ? JAVAX : JAKARTA;

  private final String root;
  private final String artifactSuffix;

  JmsApi(String root, String artifactSuffix) {
    this.root = root;
    this.artifactSuffix = artifactSuffix;
  }

  private static JmsApi other() {
    return OWN == JAVAX ? JAKARTA : JAVAX;
  }

  public boolean isOnClassPath() {
    try {
      Class.forName(root + ".jms.Message", false, JmsApi.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }

  /** Says which artifact is for which API, given the name of the one for Jakarta's. */
  public static String advice(String artifact) {
    return "%s is for %s.jms. An application that uses %s.jms needs %s in its place"
        .formatted(
            artifact + OWN.artifactSuffix,
            OWN.root,
            other().root,
            artifact + other().artifactSuffix);
  }

  /** Both APIs on one class path may be meant, as in a bridge, so this is no refusal. */
  public static void warnIfOtherIsOnClassPath() {
    if (other().isOnClassPath()) {
      LogOnce.warn("The class path has %s.jms, but %s".formatted(other().root, advice("weft-jms")));
    }
  }
}
