package io.weft.ra.outbound;

import io.weft.jms.error.Errors;
import jakarta.jms.CompletionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stands between an application and the provider's objects, and refuses what a server forbids. */
final class RestrictedProxy {
  private static final Set<String> FORBIDDEN =
      Set.of("setMessageListener", "getMessageListener", "run");

  /** Answers a call that is allowed. */
  interface Handler {
    @Nullable Object answer(Method method, Object @Nullable [] arguments) throws Throwable;
  }

  private RestrictedProxy() {}

  static IllegalStateException forbidden(String what) {
    return new IllegalStateException(what + " is not allowed in a web or EJB container");
  }

  static Object proxy(String description, Handler handler, Class<?>... interfaces) {
    return Proxy.newProxyInstance(
        RestrictedProxy.class.getClassLoader(),
        interfaces,
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "equals" -> proxy == arguments[0];
              case "hashCode" -> System.identityHashCode(proxy);
              case "toString" -> description;
              default -> handler.answer(allowed(method), arguments);
            });
  }

  private static Method allowed(Method method) throws JMSException {
    String name = method.getName();
    if (FORBIDDEN.contains(name)) {
      if (method.getExceptionTypes().length == 0) {
        throw Errors.unchecked(forbidden(name));
      }
      throw forbidden(name);
    }
    if (name.equals("send")
        && Arrays.asList(method.getParameterTypes()).contains(CompletionListener.class)) {
      throw forbidden("An asynchronous send");
    }
    return method;
  }

  static @Nullable Object forward(Object target, Method method, Object @Nullable [] arguments)
      throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNullElse(e.getCause(), e);
    }
  }
}
