package io.weft.ra;

import jakarta.jms.ConnectionFactory;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkManager;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** A stand-in for an application server, with one started adapter. */
final class Server implements AutoCloseable {
  static final String WORK_THREAD = "server-work";

  final WeftResourceAdapter adapter = new WeftResourceAdapter();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(work -> new Thread(work, WORK_THREAD));

  Server(String url) throws ResourceException {
    WorkManager works =
        fake(
            WorkManager.class,
            (proxy, method, arguments) -> {
              Work work = (Work) arguments[0];
              Future<?> done =
                  threads.submit(
                      () -> {
                        work.run();
                        work.release();
                      });
              return method.getName().equals("doWork") ? done.get() : null;
            });
    adapter.setUrl(url);
    adapter.start(fake(BootstrapContext.class, (proxy, method, arguments) -> works));
  }

  static <T> T fake(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(Server.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Sets {@code name=value} pairs as a server does, by the setters' names. */
  static <T> T configure(T bean, String... properties) throws ReflectiveOperationException {
    for (String property : properties) {
      String[] pair = property.split("=", 2);
      String name = "set" + Character.toUpperCase(pair[0].charAt(0)) + pair[0].substring(1);
      Method setter =
          Arrays.stream(bean.getClass().getMethods())
              .filter(each -> each.getName().equals(name))
              .findFirst()
              .orElseThrow(() -> new NoSuchMethodException(name));
      Class<?> type = setter.getParameterTypes()[0];
      setter.invoke(bean, type.getConstructor(String.class).newInstance(pair[1]));
    }
    return bean;
  }

  WeftManagedConnectionFactory managed(String... properties) throws Exception {
    WeftManagedConnectionFactory managed = new WeftManagedConnectionFactory();
    managed.setResourceAdapter(adapter);
    return configure(managed, properties);
  }

  ConnectionFactory factory(Pool pool, String... properties) throws Exception {
    return (ConnectionFactory) managed(properties).createConnectionFactory(pool);
  }

  WeftActivationSpec activate(Bean bean, String... properties) throws Exception {
    WeftActivationSpec spec = configure(new WeftActivationSpec(), properties);
    spec.setResourceAdapter(adapter);
    adapter.endpointActivation(bean, spec);
    return spec;
  }

  @Override
  public void close() throws InterruptedException {
    adapter.stop();
    threads.shutdown();
    if (!threads.awaitTermination(30, TimeUnit.SECONDS)) {
      throw new AssertionError("A work outlived the adapter");
    }
  }
}
