package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.Provider;
import java.util.function.BooleanSupplier;
import javax.transaction.xa.XAException;

/** A thread of an application that makes blocking calls on the real {@link Provider}. */
abstract class ProviderActor extends Actor {
  final Provider provider;

  private final SimulatedDriver driver;

  ProviderActor(Application application) {
    super(application);
    provider = application.provider();
    driver = application.driver();
  }

  abstract void run() throws ClientException, XAException;

  @Override
  final void begin() {
    driver.spawn(
        toString(),
        true,
        () -> {
          try {
            run();
          } catch (ClientException | XAException e) {
            throw new AssertionError(this + " was told: " + e.getMessage(), e);
          }
        });
    waitFor(() -> false, () -> {});
  }

  final void block(BooleanSupplier until) {
    driver.block(until);
  }

  final void sleep(int millis) {
    long end = world.millis() + millis;
    block(() -> world.millis() >= end);
  }

  /** Now and then lets the rest of the world move. */
  final void maybeYield() {
    if (world.oneIn(3)) {
      sleep(0);
    }
  }
}
