/** The demo's clients, which use nothing of Weft but its connection factory. */
@Internal
@NullMarked
package io.weft.cli.demo;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
