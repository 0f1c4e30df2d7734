package io.weft.jms.message;

import java.io.Externalizable;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The classes that an ObjectMessage may hold by default: the JDK's values and collections, enums,
 * and classes that have no code for deserialization to run. Any thread may call.
 */
final class PlainData {
  /** Each serializable class in these is a value, a collection, or a part of one. */
  private static final Set<String> JDK_PACKAGES =
      Set.of(
          "java.lang",
          "java.math",
          "java.sql",
          "java.time",
          "java.time.chrono",
          "java.time.temporal",
          "java.time.zone",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "java.util.concurrent.locks",
          "java.util.regex",
          "javax.xml.namespace",
          "com.sun.org.apache.xerces.internal.jaxp.datatype");

  /** Not java.net.URL, whose hashCode looks its host up. */
  private static final Set<String> JDK_CLASSES =
      Set.of(
          "java.io.File",
          "java.net.InetAddress",
          "java.net.Inet4Address",
          "java.net.Inet6Address",
          "java.net.InetSocketAddress",
          "java.net.URI",
          "sun.util.BuddhistCalendar",
          "sun.util.calendar.ZoneInfo");

  /** A sorted collection calls its comparator as it is read, and a proxy its handler. */
  private static final List<Class<?>> CALLED_TYPES =
      List.of(Externalizable.class, Comparator.class, InvocationHandler.class);

  private static final ClassValue<Optional<String>> OBJECTIONS =
      new ClassValue<>() {
        @Override
        protected Optional<String> computeValue(Class<?> type) {
          return inspect(type);
        }
      };

  private PlainData() {}

  /**
   * Why a class is not plain data, if it is not. This does not initialize the class, and leaves its
   * superclasses to the caller.
   */
  static Optional<String> objection(Class<?> type) {
    return OBJECTIONS.get(type);
  }

  /** Whether a superclass can add nothing to what deserializing its subclass does. */
  static boolean isInertSuperclass(Class<?> type) {
    return isOfJdk(type) && !Serializable.class.isAssignableFrom(type);
  }

  private static Optional<String> inspect(Class<?> type) {
    if (Enum.class.isAssignableFrom(type)) {
      return Optional.empty();
    }
    if (isOfJdk(type)) {
      if (isJdkValue(type)) {
        return Optional.empty();
      }
      // An exception from outside java.* is judged like an application's class.
      if (!Throwable.class.isAssignableFrom(type)) {
        return Optional.of("is not one of the JDK's values or collections");
      }
    }
    for (Method method : type.getDeclaredMethods()) {
      if (isHook(method)) {
        return Optional.of("runs code of its own when deserialized (" + method.getName() + ")");
      }
    }
    return CALLED_TYPES.stream()
        .filter(called -> called.isAssignableFrom(type))
        .findFirst()
        .map(called -> "runs code of its own when deserialized (" + called.getSimpleName() + ")");
  }

  private static boolean isOfJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  private static boolean isJdkValue(Class<?> type) {
    // A class that is not serializable occurs only as a Class object, which must not lead other
    // code to, say, Runtime.
    if (!Serializable.class.isAssignableFrom(type)) {
      return type.isPrimitive() || type.isInterface() || type == Object.class;
    }
    return JDK_PACKAGES.contains(type.getPackageName())
        || JDK_CLASSES.contains(type.getName())
        || (Throwable.class.isAssignableFrom(type) && type.getName().startsWith("java."));
  }

  private static boolean isHook(Method method) {
    return switch (method.getName()) {
      case "readObject" ->
          List.of(method.getParameterTypes()).equals(List.of(ObjectInputStream.class));
      case "readObjectNoData", "readResolve", "finalize" -> method.getParameterCount() == 0;
      default -> false;
    };
  }
}
