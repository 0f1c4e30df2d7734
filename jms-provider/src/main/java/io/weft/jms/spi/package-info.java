/**
 * What Weft's resource adapter and Spring Boot starter need of the provider beyond its public API.
 * With {@code jms.context}, {@code jms.error} and {@code core.settings}, it is all that they may
 * use.
 */
@Internal
@NullMarked
package io.weft.jms.spi;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
