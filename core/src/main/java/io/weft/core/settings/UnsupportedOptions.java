package io.weft.core.settings;

import java.util.List;
import java.util.Optional;

/**
 * Other providers' options that change what an application observes, in a way that Weft lacks. Each
 * is refused, unless its value asks for what Weft does anyway.
 */
final class UnsupportedOptions {
  /**
   * One or more options that ask for the same thing.
   *
   * @param keys matches their {@link ForeignOptions#key}
   * @param honoured matches the values that ask for what Weft does anyway
   * @param request what any other value asks for, and what to do instead
   */
  record Rule(String keys, String honoured, String request) {
    boolean honours(String value) {
      return value.matches("(?i)" + honoured);
    }
  }

  private static final List<Rule> RULES =
      List.of(
          new Rule(
              "consumerexpirycheckenabled|localmessageexpiry",
              "true",
              "the delivery of messages that have expired in the consumer's buffer. Remove it, or send them with a longer time to live"),
          new Rule(
              "prefetchpolicy\\.maximumpendingmessagelimit",
              "0",
              "a limit on a subscriber's backlog. Give the topic a policy with slowSubscriber = drop"),
          new Rule(
              "redeliverypolicymap\\..*|redeliverypolicy\\.(queue|topic|destination|tempqueue|temptopic)",
              "false",
              "a connection's redelivery policy for some destinations. Give them a policy on the node"),
          new Rule(
              "redeliverypolicy\\.outcome",
              "rejected",
              "another end than the dead-letter queue for a message whose redeliveries are spent. Set the destination's deadLetterQueue in a policy"),
          new Rule(
              "presettlepolicy\\.presettle(all|(topic|queue)?consumers)",
              "false",
              "AMQP's presettled deliveries. The nearest is preAcknowledge=true, which also holds in a transaction"),
          new Rule(
              "forcenonpersistent",
              "false",
              "a change to each message's delivery mode. Set the producer's, or add ?persistence=1 to the destination's name"),
          new Rule(
              "blobtransferpolicy\\..*",
              "",
              "ActiveMQ Classic's blob messages. Send a BytesMessage, which may be large"),
          new Rule(
              "transformer|(incoming|outgoing)interceptorlist",
              "",
              "another provider's plug-in in the client. Move its work into the application"),
          new Rule(
              "tracing",
              "|noop",
              "Qpid's tracing of messages. Use an agent that instruments Jakarta Messaging"),
          new Rule(
              "(broker\\.)?populatejmsxuserid",
              "false",
              "JMSXUserID as an option. A node with users always sets it, so remove this one"),
          new Rule(
              "validatepropertynames",
              "false",
              "the refusal of property names that are not identifiers. Weft carries any name, so remove it"),
          new Rule(
              "messageidpolicy\\.messageidtype",
              "default",
              "another form of JMSMessageID. Remove it"),
          new Rule(
              "queueprefix",
              "|queue://",
              "a prefix on each queue's name. Write the prefix in the names"),
          new Rule(
              "topicprefix",
              "|topic://",
              "a prefix on each topic's name. Write the prefix in the names"),
          new Rule(
              "enable1xprefixes",
              "false",
              "jms.queue. and jms.topic. before each name. Write them in the names"),
          new Rule(
              "enablesharedclientid",
              "false",
              "one client id on several connections. Use a shared subscription without a client id"),
          new Rule(
              "amqp\\.vhost",
              "",
              "a virtual host. Run a node for each, or give each a prefix in its names"),
          new Rule(
              "updateurisurl",
              "",
              "a list of nodes that is read from elsewhere. List the nodes in the URL"),
          new Rule(
              "broker\\.usevirtualtopics",
              "true",
              "a node without virtual topics. Remove it, or rename the topics"),
          new Rule(
              "broker\\.usemirroredqueues",
              "false",
              "mirrored queues. Give the queues a policy with forward"));

  private UnsupportedOptions() {}

  static Optional<Rule> ruleFor(String key) {
    return RULES.stream().filter(each -> key.matches(each.keys())).findFirst();
  }
}
