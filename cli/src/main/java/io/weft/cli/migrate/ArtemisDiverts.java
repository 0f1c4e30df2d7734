package io.weft.cli.migrate;

import io.weft.core.settings.Printable;
import io.weft.node.policy.PolicySettings;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Translates Artemis's diverts into forwards. */
record ArtemisDiverts(ArtemisAddresses addresses, PolicyDraft policies) {
  void translate(Element core) {
    List<Element> diverts = core.all("diverts", "divert");
    Set<String> takenOver =
        diverts.stream()
            .filter(divert -> divert.flag("exclusive", false))
            .map(divert -> divert.peek("address"))
            .collect(Collectors.toSet());
    for (Element divert : diverts) {
      Optional<String> address = divert.text("address");
      Optional<Element> filter = divert.one("filter");
      boolean isFiltered =
          filter
              .flatMap(each -> each.one("string").or(() -> filter))
              .filter(each -> !each.raw().isEmpty())
              .isPresent();
      Optional<String> selector =
          isFiltered ? filter.flatMap(ArtemisQueues::selectorOf) : Optional.of("");

      if (divert.children().stream().anyMatch(child -> child.name().startsWith("transformer"))) {
        divert.reject(
            "Weft runs no transformer, so this divert is left out. Let an application consume, change and resend the messages.");
      } else if (address.isEmpty() || selector.isEmpty()) {
        divert.reject(
            "Its address or filter cannot be carried over, so it is left out. Write it as a forward.");
      } else if (!divert.flag("exclusive", false) && takenOver.contains(address.get())) {
        divert.reject(
            "Its address has an exclusive divert too, and forwardOnly holds for all forwards, so this one is left out. Let the application send the copy.");
      } else {
        carry(divert, address.get(), selector.get());
      }
    }
  }

  private void carry(Element divert, String address, String selector) {
    Scope source = new Scope(null, address);
    String routing = divert.text("routing-type").orElse("").toUpperCase(Locale.ROOT);
    boolean isExclusive = divert.flag("exclusive", false);
    for (String target : divert.items("forwarding-address")) {
      Optional<Boolean> isTopic =
          routing.endsWith("CAST")
              ? Optional.of(routing.equals("MULTICAST"))
              : addresses.isTopic(target);
      if (isTopic.isEmpty()) {
        divert.note(
            "The file does not say whether %s is a queue or a topic. Check its forward."
                .formatted(Printable.quote(target)));
      }
      boolean isCarried = false;
      if (isTopic.or(() -> addresses.isTopic(address)).orElse(false)) {
        isCarried = policies.forward(source, Scope.topic(target), selector, divert);
      } else {
        for (AnycastRoute route : addresses.routesOf(target)) {
          isCarried |=
              policies.forward(source, Scope.queue(route.queue()), route.among(selector), divert);
        }
      }
      if (isCarried && isExclusive) {
        policies.set(source, PolicySettings.FORWARD_ONLY, true, divert);
      }
    }
    if (isExclusive
        && addresses.routesOf(address).stream().anyMatch(each -> !each.queue().equals(address))) {
      divert.note(
          "The address's own queue still gets the diverted messages. Give its forward the opposite selector, or remove it.");
    }
  }
}
