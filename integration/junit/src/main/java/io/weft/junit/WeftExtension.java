package io.weft.junit;

import io.weft.core.settings.ConnectionUrl;
import io.weft.core.transport.Embedder;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.spi.Containers;
import java.util.UUID;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each test an empty embedded node, through a parameter of the type {@code ConnectionFactory}
 * or {@link WeftConnectionFactory}. A test's method and its {@code @BeforeEach} and
 * {@code @AfterEach} methods get the same factory. Tests may run in parallel.
 *
 * <pre>
 * &#64;ExtendWith(WeftExtension.class)
 * class ShopTest {
 *   &#64;Test
 *   void confirmsAnOrder(ConnectionFactory factory) { ... }
 * }
 * </pre>
 */
public final class WeftExtension implements ParameterResolver, AfterEachCallback {
  // This class names no type of the messaging API, so that it works with javax.jms too.

  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(WeftExtension.class);

  /** The URL is kept apart, since a test may point the factory elsewhere. */
  private record TestNode(String url, WeftConnectionFactory factory) {}

  /** For JUnit. */
  public WeftExtension() {}

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type.getSimpleName().endsWith("ConnectionFactory")
        && type.isAssignableFrom(WeftConnectionFactory.class);
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    if (context.getTestMethod().isEmpty()) {
      throw new ParameterResolutionException(
          "Each test has a node of its own, so ask for the factory in a test or in a @BeforeEach method, not in a constructor or for all tests");
    }
    ExtensionContext.Store store = context.getStore(NAMESPACE);
    TestNode node = store.get(TestNode.class, TestNode.class);
    if (node == null) {
      String url = "vm://test-" + UUID.randomUUID();
      node = new TestNode(url, new WeftConnectionFactory(url));
      store.put(TestNode.class, node);
    }
    return node.factory();
  }

  /** Discards the node's messages. It stops once the test's connections are closed. */
  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    TestNode node = context.getStore(NAMESPACE).remove(TestNode.class, TestNode.class);
    if (node != null) {
      ConnectionUrl url = ConnectionUrl.parse(node.url());
      try (Embedder.Lease lease = Containers.embed(url.endpoints().get(0), url.settings())) {
        lease.discardOnStop();
        node.factory().close();
      }
    }
  }
}
