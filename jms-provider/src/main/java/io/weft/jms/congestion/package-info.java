/** What an application hears of congestion, so that it can shed load. It uses no other package. */
@NullMarked
package io.weft.jms.congestion;

import org.jspecify.annotations.NullMarked;
