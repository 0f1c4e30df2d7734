package io.weft.ra.inbound;

import io.weft.ra.connect.ConnectionTarget;
import jakarta.resource.spi.InvalidPropertyException;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** A bean's activation properties, with all their names looked up. */
public record ActivationPlan(
    ConnectionTarget target,
    @Nullable String clientId,
    BeanSubscription subscription,
    int sessions,
    int acknowledgeMode) {

  /** Makes a plan once the names that it needs are bound. */
  public interface Source {
    /**
     * Looks up what has not been found yet.
     *
     * @throws NamingException if a name is not bound, which may change
     * @throws InvalidPropertyException if a name is bound to the wrong thing, or another bean has
     *     the subscription
     */
    ActivationPlan resolve() throws NamingException, InvalidPropertyException;

    /** Lets another bean have the plan's subscription. */
    void release();
  }
}
