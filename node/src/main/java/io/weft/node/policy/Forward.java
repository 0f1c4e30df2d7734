package io.weft.node.policy;

import io.weft.core.message.Address;
import io.weft.core.selector.MessageSelector;
import org.jspecify.annotations.Nullable;

/** A destination that gets a copy of each message, or of each that a selector matches. */
public record Forward(Address target, @Nullable MessageSelector selector) {}
