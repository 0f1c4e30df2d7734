package io.weft.ra;

import io.weft.core.settings.Endpoint;
import io.weft.ra.inbound.ActivationPlan;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Records which bean owns each durable subscription of one adapter. The node sees each as a shared
 * subscription, so it would not stop two beans from dividing the messages. Any thread may call.
 */
final class DurableSubscriptionOwners {
  private final Map<ActivationPlan.Source, Claim> claims = new HashMap<>();

  record Durable(List<Endpoint> nodes, @Nullable String clientId, String name) {}

  private record Claim(Durable subscription, boolean sharing) {}

  synchronized void claim(ActivationPlan.Source bean, Durable wanted, boolean sharing)
      throws InvalidPropertyException {
    claims.remove(bean);
    for (Claim other : claims.values()) {
      if (other.subscription().equals(wanted) && !(sharing && other.sharing())) {
        throw new InvalidPropertyException(
            "Another bean has the durable subscription "
                + wanted.name()
                + "; give each its own subscriptionName, or set shareSubscriptions on both");
      }
    }
    claims.put(bean, new Claim(wanted, sharing));
  }

  synchronized void release(ActivationPlan.Source bean) {
    claims.remove(bean);
  }
}
