// A dash is a part of the movement, so the client predicts it and the server enforces its cooldown.
import { movement, t } from "marchland";

const HERO_RADIUS = 0.4;
const WALK_SPEED = 5.5;
export const DASH = { speed: 20, seconds: 0.2, cooldownSeconds: 1.5 };

export const dashState = {
  /** Multiplies the walking speed. It is below 1 while the hero is slowed. */
  pace: t.f32(1).predicted(),
  /** The seconds until the next dash. Draw `client.me.predicted("dashCooldown")`. */
  dashCooldown: t.f32().predicted().private(),
};

/** `client.me.move({ x, y })` walks, and `client.me.press("dash")` dashes. */
export const walkAndDash = movement({
  input: { x: t.f32(), y: t.f32(), dash: t.bool() },
  state: dashState,
  radius: HERO_RADIUS,
  blockedBy: ["gate"],
  step(body, { x, y, dash }, { state, dt, slide }) {
    state.dashCooldown = Math.max(0, state.dashCooldown - dt);
    if (dash && state.dashCooldown === 0) state.dashCooldown = DASH.cooldownSeconds;
    const isDashing = DASH.cooldownSeconds - state.dashCooldown < DASH.seconds - dt / 2;
    // The input may be of any length, and a longer one must not be faster.
    const effort = Math.min(1, Math.hypot(x, y));
    if (effort > 0) body.heading = Math.atan2(y, x);
    const stride = (isDashing ? DASH.speed : WALK_SPEED * state.pace * effort) * dt;
    const { x: fromX, y: fromY, heading } = body;
    if (stride > 0) slide(body, Math.cos(heading) * stride, Math.sin(heading) * stride, HERO_RADIUS);
    body.vx = (body.x - fromX) / dt;
    body.vy = (body.y - fromY) / dt;
  },
});
