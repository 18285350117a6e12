export default plugin("clinescope-guard", guard(() => true), receipt);
