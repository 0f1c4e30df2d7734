package io.weft.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.rdma.verbs.Libraries;
import jakarta.jms.JMSContext;
import jakarta.resource.spi.ActivationSpec;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedeploymentTest {
  /** Uses every part of Weft that has threads or native code. */
  public static final class Deployment implements Callable<Void> {
    @Override
    public Void call() throws Exception {
      String address = "127.0.0.1:" + Server.freePort();
      String data = System.getProperty(DATA);
      try (Server server = new Server("vm://inside?listen=" + address + "&data=" + data)) {
        Bean bean = new Bean(true);
        WeftActivationSpec spec = server.activate(bean, "destination=orders");
        server.adapter.getXAResources(new ActivationSpec[] {spec})[0].recover(
            XAResource.TMSTARTRSCAN);
        for (String scheme : List.of("shm", "tcp")) {
          // Never closed: the adapter has to do it.
          JMSContext context =
              server.factory(new Pool(), "url=" + scheme + "://" + address).createContext();
          context.createProducer().send(context.createQueue("orders"), scheme);
          bean.next();
        }
        loadNativeCode();
        return null;
      }
    }

    /** The transport does this only on a host with a device, on a thread with this loader. */
    private static void loadNativeCode() {
      Thread connection =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().equals("weft-io"))
              .findAny()
              .orElseThrow();
      Thread.currentThread().setContextClassLoader(connection.getContextClassLoader());
      try {
        Libraries.load();
      } catch (Libraries.Unavailable e) {
        assertThat(e).as("only rdma-core may be missing").hasMessageContaining("libibverbs");
      }
    }
  }

  private static final String DATA = "redeployment.data";

  private static URLClassLoader newLoader() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      // The .rar leaves this out too.
      if (!entry.endsWith("-native.jar")) {
        urls.add(Path.of(entry).toUri().toURL());
      }
    }
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  private static WeakReference<ClassLoader> deployAndUndeploy() throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    try (URLClassLoader loader = newLoader()) {
      thread.setContextClassLoader(loader);
      Class<?> type = loader.loadClass(Deployment.class.getName());
      ((Callable<?>) type.getConstructor().newInstance()).call();
      return new WeakReference<>(loader);
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  @Test
  void anAdapterLeavesNoThreadAndLoadsItsNativeLibraryAgainInAnotherLoader(@TempDir Path data)
      throws Exception {
    System.setProperty(DATA, data.toString());
    Set<Thread> before = Thread.getAllStackTraces().keySet();

    WeakReference<ClassLoader> first = deployAndUndeploy();
    deployAndUndeploy();

    await()
        .pollInSameThread()
        .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(before));
    // Loaders must not pile up.
    await()
        .until(
            () -> {
              System.gc();
              return first.refersTo(null);
            });
  }
}
