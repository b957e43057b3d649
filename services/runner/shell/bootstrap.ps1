# Runs the script that arrives on the keeper's pipe. The lines are joined with
# spaces into one argument, so statements end in ; and none has a double quote.
[Console]::InputEncoding = [Console]::OutputEncoding = $OutputEncoding = ENCODING;
$ProgressPreference = 'SilentlyContinue';
$muyu = [IO.StreamReader]::new([IO.Pipes.AnonymousPipeClientStream]::new('In', $env:SCRIPT_FROM_MUYU));
$env:SCRIPT_FROM_MUYU = $null;
$muyuScript = $muyu.ReadToEnd();
$muyu.Dispose();
# Without its last byte, the script was cut short.
if ($muyuScript[-1] -ne [char]0) { exit 1 };
$muyuScript = $muyuScript.TrimEnd([char]0);
try { $null = [scriptblock]::Create($muyuScript) }
catch { [Console]::Error.WriteLine($_.Exception.InnerException.Message); exit 1 };
# An exit or a throw drops a table that is still being laid out, unless its pipeline is ended by hand.
# A try around the script would change which errors are fatal.
$muyuOut = { Out-Default }.GetSteppablePipeline();
$muyuOut.Begin($true);
Register-EngineEvent PowerShell.Exiting -SupportEvent -Action { if ($global:muyuOut) { $global:muyuOut.End() } };
# Before a command of this name, programs write straight to the console. The script gets the real one back.
function Out-Default {
  begin { $ExecutionContext.InvokeProvider.Item.Remove('Function:\Out-Default', $false) }
  process { $global:muyuOut.Process($_) }
  end { $global:muyuOut.End(); $global:muyuOut = $null }
};
# As in bash, the last statement decides the exit code.
$muyuOK = $true;
. ([scriptblock]::Create($muyuScript + [char]10 + [char]10 + '$muyuOK = $?')) | Out-Default;
if ($muyuOK) { exit 0 };
if ($LASTEXITCODE) { exit $LASTEXITCODE };
# Windows PowerShell takes a program's redirected stderr for a failure.
if ($Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { exit 0 };
exit 1
