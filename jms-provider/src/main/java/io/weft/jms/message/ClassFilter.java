package io.weft.jms.message;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.text.ClassList;
import java.io.InvalidClassException;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides which classes an ObjectMessage may hold: those on the allow list, where {@code default}
 * stands for {@link PlainData}, and not on the deny list. Any thread may call.
 */
public final class ClassFilter {
  private static final String ALLOW_LIST = ClientSettings.DESERIALIZATION_ALLOW_LIST.name();
  private static final String DENY_LIST = ClientSettings.DESERIALIZATION_DENY_LIST.name();

  private final String allowedText;
  private final ClassList allowed;
  private final ClassList denied;

  /** Thrown for a class that the filter refuses. Its message is for users, and safe to print. */
  static final class RefusedClassException extends InvalidClassException {
    private static final long serialVersionUID = 1L;

    private RefusedClassException(String message) {
      super(message);
    }
  }

  private ClassFilter(String allowedText, String deniedText) {
    allowed = ClassList.allowing(allowedText);
    denied = ClassList.denying(deniedText);
    this.allowedText = allowed.isEmpty() ? ClassList.DEFAULT : allowedText;
  }

  public static ClassFilter from(Settings settings) {
    return new ClassFilter(
        settings.get(ClientSettings.DESERIALIZATION_ALLOW_LIST),
        settings.get(ClientSettings.DESERIALIZATION_DENY_LIST));
  }

  /**
   * Judges a class before it is loaded, by a name as {@link Class#getName} gives it. An array is
   * judged by its element type.
   */
  void checkName(String className) throws RefusedClassException {
    String name = className;
    if (name.startsWith("[")) {
      if (!name.endsWith(";")) {
        return;
      }
      name = name.substring(name.indexOf('L') + 1, name.length() - 1);
    }
    checkNotDenied(name);
    if (!allowed.hasDefault() && !allowed.covers(name)) {
      throw new RefusedClassException(
          "the class " + Printable.quote(name) + " is not on this connection's " + ALLOW_LIST);
    }
  }

  /** Judges a class whose name has passed, once it is loaded and before it is initialized. */
  void checkClass(Class<?> type) throws RefusedClassException {
    checkNotDenied(type);
    // Making an array runs no code, and each element is judged as it is read.
    if (!allowed.hasDefault() || type.isArray()) {
      return;
    }
    // The sender's version of the class may have had other superclasses.
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      if (!allowed.covers(each.getName()) && (each == type || !PlainData.isInertSuperclass(each))) {
        Optional<String> objection = PlainData.objection(each);
        if (objection.isPresent()) {
          throw notByDefault(
              "the class " + Printable.quote(each.getName()) + " " + objection.get(),
              List.of(each.getName()));
        }
      }
    }
  }

  /** A proxy is never plain data, so the allow list must name it and each of its interfaces. */
  void checkProxy(String[] interfaces) throws RefusedClassException {
    List<String> missing = new ArrayList<>(List.of(interfaces));
    missing.add(Proxy.class.getName());
    for (String name : missing) {
      checkName(name);
    }
    missing.removeIf(allowed::covers);
    if (!missing.isEmpty()) {
      throw notByDefault(
          "a proxy for "
              + Printable.quote(String.join(",", interfaces))
              + " runs its handler's code",
          missing);
    }
  }

  boolean deniesAny() {
    return !denied.isEmpty();
  }

  /** Applies the deny list to a class and its serializable superclasses. */
  void checkNotDenied(Class<?> type) throws RefusedClassException {
    for (Class<?> each = type;
        each != null && !each.isArray() && Serializable.class.isAssignableFrom(each);
        each = each.getSuperclass()) {
      checkNotDenied(each.getName());
    }
  }

  private void checkNotDenied(String name) throws RefusedClassException {
    if (denied.covers(name)) {
      throw new RefusedClassException(
          "the class " + Printable.quote(name) + " is on this connection's " + DENY_LIST);
    }
  }

  private RefusedClassException notByDefault(String problem, List<String> needed) {
    String option = ALLOW_LIST + "=" + allowedText + "," + String.join(",", needed);
    return new RefusedClassException(
        problem + ". If you trust it, give the connection the option " + Printable.quote(option));
  }
}
