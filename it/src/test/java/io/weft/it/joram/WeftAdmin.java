package io.weft.it.joram;

import io.weft.it.TestNode;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.OperationNotSupportedException;
import org.objectweb.jtests.jms.admin.Admin;

/** Gives each JORAM test a node of its own, so that deleting a destination need only unbind it. */
public final class WeftAdmin implements Admin {
  /** JORAM makes its admin by reflection, so the scheme cannot be passed in. */
  static final ThreadLocal<String> SCHEME = new ThreadLocal<>();

  private final Map<String, Object> bound = new HashMap<>();
  private TestNode node;

  @Override
  public String getName() {
    return "Weft";
  }

  @Override
  public void startServer() throws IOException {
    node = TestNode.start(SCHEME.get());
  }

  @Override
  public void stopServer() {
    node.close();
  }

  @Override
  public void start() {}

  @Override
  public void stop() {}

  /** A context that can only look up and close. */
  @Override
  public Context createContext() {
    return (Context)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Context.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "lookup" -> lookup(arguments[0].toString());
                  case "close" -> null;
                  default -> throw new OperationNotSupportedException(method.getName());
                });
  }

  private Object lookup(String name) throws NameNotFoundException {
    return Optional.ofNullable(bound.get(name)).orElseThrow(() -> new NameNotFoundException(name));
  }

  @Override
  public void createConnectionFactory(String name) {
    bound.put(name, node.factory());
  }

  @Override
  public void createQueueConnectionFactory(String name) {
    createConnectionFactory(name);
  }

  @Override
  public void createTopicConnectionFactory(String name) {
    createConnectionFactory(name);
  }

  @Override
  public void createQueue(String name) {
    bound.put(name, TestNode.queue(name));
  }

  @Override
  public void createTopic(String name) {
    bound.put(name, TestNode.topic(name));
  }

  @Override
  public void deleteQueue(String name) {
    bound.remove(name);
  }

  @Override
  public void deleteTopic(String name) {
    bound.remove(name);
  }

  @Override
  public void deleteConnectionFactory(String name) {
    bound.remove(name);
  }

  @Override
  public void deleteQueueConnectionFactory(String name) {
    bound.remove(name);
  }

  @Override
  public void deleteTopicConnectionFactory(String name) {
    bound.remove(name);
  }
}
