package io.weft.ra;

import io.weft.ra.connect.ConnectionTarget;
import jakarta.jms.Session;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.Locale;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** A message-driven bean's activation properties. */
public class WeftActivationSpec extends ClientProperties implements ActivationSpec {
  private static final long serialVersionUID = 1;
  private static final int DEFAULT_SESSIONS = 15;
  private static final int MOST_SESSIONS = 1000;

  private @Nullable String destination;
  private @Nullable String destinationLookup;
  private @Nullable String destinationType;
  private @Nullable String connectionFactoryLookup;
  private @Nullable String acknowledgeMode;
  private @Nullable String messageSelector;
  private @Nullable String subscriptionDurability;
  private @Nullable String subscriptionName;
  private @Nullable Boolean shareSubscriptions;
  private @Nullable Boolean useJndi;
  private @Nullable Integer maxSession;

  /**
   * The result of {@code connectionFactoryLookup}, cached for recovery, whose thread cannot see an
   * application's own JNDI names.
   */
  private transient volatile @Nullable ConnectionTarget lookedUp;

  /** For the server. */
  public WeftActivationSpec() {}

  @Override
  public void validate() throws InvalidPropertyException {
    checkNoneRefused();
    if (destination == null && destinationLookup == null) {
      throw new InvalidPropertyException("A bean needs destinationLookup or destination");
    }
    if (sessions() < 1 || sessions() > MOST_SESSIONS) {
      throw new InvalidPropertyException(
          "maxSession must be 1 to " + MOST_SESSIONS + ", not " + maxSession);
    }
    sessionMode();
    if (isDurable() && destinationType != null && !isForTopic()) {
      throw new InvalidPropertyException("Only a topic's subscription can be Durable");
    }
    isForTopic();
    if (isSharing() && subscriptionName == null) {
      throw new InvalidPropertyException("shareSubscriptions needs a subscriptionName");
    }
  }

  /** Whether a value is the second of two choices, whatever its case, dashes or package. */
  private static boolean isSecond(
      String property, @Nullable String value, String first, String second)
      throws InvalidPropertyException {
    if (value == null || word(value).equals(word(first))) {
      return false;
    }
    if (word(value).equals(word(second))) {
      return true;
    }
    throw new InvalidPropertyException(
        property + " must be " + first + " or " + second + ", not \"" + value + "\"");
  }

  private static String word(String value) {
    return value.toLowerCase(Locale.ROOT).replaceAll("^(jakarta|javax)\\.jms\\.|[-_]", "");
  }

  final boolean isForTopic() throws InvalidPropertyException {
    return isSecond("destinationType", destinationType, "jakarta.jms.Queue", "jakarta.jms.Topic");
  }

  final boolean isDurable() throws InvalidPropertyException {
    return isSecond("subscriptionDurability", subscriptionDurability, "NonDurable", "Durable");
  }

  final int sessionMode() throws InvalidPropertyException {
    return isSecond("acknowledgeMode", acknowledgeMode, "Auto-acknowledge", "Dups-ok-acknowledge")
        ? Session.DUPS_OK_ACKNOWLEDGE
        : Session.AUTO_ACKNOWLEDGE;
  }

  final boolean isSharing() {
    return Boolean.TRUE.equals(shareSubscriptions);
  }

  final int sessions() {
    return maxSession == null ? DEFAULT_SESSIONS : maxSession;
  }

  /** Where the bean connects. Its own user comes before that of a factory that it names. */
  final ConnectionTarget target(WeftResourceAdapter adapter)
      throws NamingException, InvalidPropertyException {
    if (connectionFactoryLookup == null) {
      return adapter.target(this);
    }
    if (!tlsOptions(this).isEmpty()) {
      throw new InvalidPropertyException(
          "A bean with connectionFactoryLookup has that factory's TLS; set it there");
    }
    ConnectionTarget found =
        lookedUp == null ? JndiLookups.factory(connectionFactoryLookup) : lookedUp;
    lookedUp = found;
    try {
      return adapter
          .connections()
          .withOptions(
              new ConnectionTarget(found.factory(), login().or(found.login())), deliveryValues());
    } catch (IllegalArgumentException e) {
      throw new InvalidPropertyException("A property of the bean is wrong: " + e.getMessage(), e);
    }
  }

  public @Nullable String getDestination() {
    return destination;
  }

  public void setDestination(@Nullable String destination) {
    this.destination = given(destination, this.destination);
  }

  public @Nullable String getDestinationLookup() {
    return destinationLookup;
  }

  public void setDestinationLookup(@Nullable String destinationLookup) {
    this.destinationLookup = given(destinationLookup, this.destinationLookup);
  }

  public @Nullable String getDestinationType() {
    return destinationType;
  }

  public void setDestinationType(@Nullable String destinationType) {
    this.destinationType = given(destinationType, this.destinationType);
  }

  public @Nullable String getConnectionFactoryLookup() {
    return connectionFactoryLookup;
  }

  public void setConnectionFactoryLookup(@Nullable String connectionFactoryLookup) {
    this.connectionFactoryLookup = given(connectionFactoryLookup, this.connectionFactoryLookup);
  }

  public @Nullable String getAcknowledgeMode() {
    return acknowledgeMode;
  }

  public void setAcknowledgeMode(@Nullable String acknowledgeMode) {
    this.acknowledgeMode = given(acknowledgeMode, this.acknowledgeMode);
  }

  public @Nullable String getMessageSelector() {
    return messageSelector;
  }

  public void setMessageSelector(@Nullable String messageSelector) {
    this.messageSelector = given(messageSelector, this.messageSelector);
  }

  public @Nullable String getSubscriptionDurability() {
    return subscriptionDurability;
  }

  public void setSubscriptionDurability(@Nullable String subscriptionDurability) {
    this.subscriptionDurability = given(subscriptionDurability, this.subscriptionDurability);
  }

  public @Nullable String getSubscriptionName() {
    return subscriptionName;
  }

  public void setSubscriptionName(@Nullable String subscriptionName) {
    this.subscriptionName = given(subscriptionName, this.subscriptionName);
  }

  public @Nullable Boolean getShareSubscriptions() {
    return shareSubscriptions;
  }

  public void setShareSubscriptions(@Nullable Boolean shareSubscriptions) {
    this.shareSubscriptions = shareSubscriptions;
  }

  public @Nullable Boolean getUseJNDI() {
    return useJndi;
  }

  public void setUseJNDI(@Nullable Boolean useJndi) {
    this.useJndi = useJndi;
  }

  public @Nullable Boolean getUseJndi() {
    return useJndi;
  }

  /** ActiveMQ Classic's name for {@code useJNDI}. */
  public void setUseJndi(@Nullable Boolean useJndi) {
    setUseJNDI(useJndi);
  }

  public @Nullable Integer getMaxSession() {
    return maxSession;
  }

  public void setMaxSession(@Nullable Integer maxSession) {
    this.maxSession = maxSession;
  }

  public @Nullable Integer getMaxSessions() {
    return maxSession;
  }

  /** ActiveMQ Classic's name for {@code maxSession}. */
  public void setMaxSessions(@Nullable Integer maxSession) {
    setMaxSession(maxSession);
  }
}
